//! `workspan analyze`.

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`analyze` is not built yet")
}
