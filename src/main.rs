//! The `labyrinth` command.

fn main() -> std::process::ExitCode {
    labyrinth::internal::cli::main()
}
