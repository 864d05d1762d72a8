//! Calling an MPI launcher.

use std::ffi::OsString;

use workspan_formats::store::{Case, Launcher, Mpi, MpiFlavor, Word};
use workspan_model::Workers;

use crate::{Error, Invocation, process};

/// Asks `program` whose launcher it is.
pub fn identify(program: Word, options: Vec<Word>) -> Result<Mpi, Error> {
    let invocation = Invocation::new([program.as_os_str(), "--version".as_ref()]);
    process::locate(&invocation).map_err(|_| Error::NoCommand {
        program: program.to_string(),
        fix: "install Open MPI or MPICH, load its module, or name the launcher with --mpirun",
    })?;
    let output = process::execute(&invocation)?.output;
    let version = String::from_utf8_lossy(&output);
    let flavor = if ["Open MPI", "OpenRTE", "open-mpi"]
        .iter()
        .any(|name| version.contains(name))
    {
        MpiFlavor::OpenMpi
    } else if version.contains("HYDRA") {
        MpiFlavor::Mpich
    } else {
        return Err(Error::Options(format!(
            "{program} is neither Open MPI's launcher nor MPICH's (it says {:?}); leave --launcher out and write it in the command, as in `-- {program} -n {{p}} PROGRAM`",
            version.lines().next().unwrap_or_default()
        )));
    };
    Ok(Mpi {
        program,
        flavor,
        options,
    })
}

/// The launcher's words that go in front of `program`.
pub(crate) fn words(mpi: &Mpi, case: &Case, program: &Invocation) -> Vec<OsString> {
    let threads = case.threads.map_or(1, Workers::get);
    let mut ours = vec!["-n".to_owned(), case.workers.to_string()];
    let user_binds = has_option(
        &mpi.options,
        &["bind-to", "cpu-set", "cpu-list", "rankfile", "rf"],
    );
    let user_maps = has_option(&mpi.options, &["map-by", "npernode", "N", "npersocket"]);
    // Left alone, Open MPI binds one or two ranks to a core each, and more to a whole socket.
    let binding = match mpi.flavor {
        _ if user_binds => String::new(),
        MpiFlavor::OpenMpi if has_option(&mpi.options, &["oversubscribe"]) => {
            "--bind-to none".into()
        }
        MpiFlavor::OpenMpi if user_maps && threads == 1 => "--bind-to core".into(),
        // The user's mapping leaves no place for the cores of a rank, unless it names them itself.
        MpiFlavor::OpenMpi if user_maps => {
            let names_cores = mpi
                .options
                .iter()
                .any(|option| option.text().to_lowercase().contains("pe="));
            if names_cores {
                "--bind-to core"
            } else {
                "--bind-to none"
            }
            .into()
        }
        MpiFlavor::OpenMpi => format!("--map-by slot:PE={threads} --bind-to core"),
        MpiFlavor::Mpich => format!("-bind-to core:{threads}"),
    };
    ours.extend(binding.split_whitespace().map(str::to_owned));

    let mut words = vec![mpi.program.as_os_str().to_owned()];
    words.extend(ours.into_iter().map(OsString::from));
    // Hydra passes the whole environment to other hosts, and Open MPI only what is named.
    if mpi.flavor == MpiFlavor::OpenMpi {
        words.extend(
            program
                .variables
                .iter()
                .flat_map(|(name, _)| ["-x".into(), name.clone()]),
        );
    }
    words
}

/// `output` without Open MPI's boxed notices, which follow and would hide the program's own error.
/// If the program said nothing, the notices are the explanation and stay.
pub(crate) fn without_notices(output: &[u8]) -> Vec<u8> {
    let mut in_notice = false;
    let lines = output
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| {
            let is_edge = line.trim_ascii_end() == [b'-'; 74];
            in_notice ^= is_edge;
            !(in_notice || is_edge)
        });
    let rest: Vec<u8> = lines.flatten().copied().collect();
    if in_notice || rest.trim_ascii().is_empty() {
        output.to_vec()
    } else {
        rest
    }
}

/// Whether a launcher's options send ranks to other hosts.
pub(crate) fn names_hosts(options: &[Word]) -> bool {
    has_option(options, &["H", "host", "hosts", "hostfile", "machinefile"])
        || std::env::var_os("HYDRA_HOST_FILE").is_some()
}

/// Whether we are in a job of PBS, LSF or Grid Engine, whose hosts a launcher finds by itself.
pub(crate) fn in_other_scheduler() -> bool {
    ["PBS_NODEFILE", "LSB_MCPU_HOSTS", "PE_HOSTFILE"]
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}

pub(crate) fn oversubscribes(launcher: &Launcher) -> bool {
    matches!(launcher, Launcher::Mpi(mpi) if has_option(&mpi.options, &["oversubscribe"]))
}

/// Whether one of `names` is there, after one dash or two.
pub(crate) fn has_option(options: &[Word], names: &[&str]) -> bool {
    options.iter().any(|option| {
        let text = option.text();
        let name = text
            .trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default();
        text.starts_with('-') && names.contains(&name)
    })
}
