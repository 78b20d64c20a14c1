pub fn fleet_svg() {}
