//! `workspan run`.

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`run` is not built yet")
}
