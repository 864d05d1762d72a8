//! `workspan compare`.

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`compare` is not built yet")
}
