module open-labyrinth

go 1.19
