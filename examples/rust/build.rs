//! Generates the client from the schema. protox stands in for `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto");
    let schema = protox::compile(["labyrinth/v1/solver_service.proto"], ["../../proto"])?;
    tonic_prost_build::configure()
        .build_server(false)
        .compile_fds(schema)?;
    Ok(())
}
