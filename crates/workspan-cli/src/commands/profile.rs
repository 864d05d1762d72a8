//! `workspan profile`.

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`profile` is not built yet")
}
