//! `workspan law`.

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`law` is not built yet")
}
