fn main() -> std::process::ExitCode {
    poolsmith::cli::main()
}
