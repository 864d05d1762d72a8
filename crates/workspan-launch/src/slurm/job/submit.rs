//! Handing jobs to `sbatch`.

use std::path::Path;

use workspan_formats::store::{self, Record, Store, Word};

use super::{Batch, JOBS, absolute, job_name};
use crate::slurm::{JobStatus, call};
use crate::{Error, Invocation, Site};

const REJECTED: &str = "Slurm rejected the job. Check -p, --account, --partition, --time-limit and --job-option against the site's rules; --dry-run prints the scripts.";

impl Batch<'_> {
    fn sbatch(&self, folder: &Path, script: &Path, options: &[String]) -> Invocation {
        // Repeated from the script, where a variable such as SBATCH_ACCOUNT would override them.
        let mut sbatch = Invocation::new(
            [
                &["sbatch".to_owned()],
                &self.binding_options(folder)[..],
                options,
            ]
            .concat(),
        );
        // In the name of the output, `%` starts a pattern.
        let jobs = Word::from(&folder.join(JOBS)).0;
        let jobs = Vec::from_iter(jobs.split(|&byte| byte == b'%')).join(&b"%%"[..]);
        let output = Word([&b"--output="[..], &jobs, b"/%j.out"].concat());
        sbatch
            .words
            .extend([output.as_os_str().into(), script.into()]);
        sbatch
    }

    /// Asks Slurm whether it would accept every job, without submitting any.
    pub fn test(&self, folder: &Path) -> Result<(), Error> {
        let file = tempfile::NamedTempFile::new()
            .map_err(Error::system("create a temporary file (see TMPDIR)"))?;
        for script in self.scripts(folder)? {
            std::fs::write(&file, script.0).map_err(store::Error::writing(file.path()))?;
            call(
                &self.sbatch(folder, file.path(), &["--test-only".into()]),
                REJECTED,
            )?;
        }
        Ok(())
    }

    /// Submits the jobs, to start after the job `after`, and returns them.
    pub fn submit(
        &self,
        store: &Store,
        mut after: Option<String>,
    ) -> Result<Vec<JobStatus>, Error> {
        let folder = absolute(store.folder())?;
        let jobs = folder.join(JOBS);
        std::fs::create_dir_all(&jobs).map_err(store::Error::writing(&jobs))?;
        let mut journal = store.journal(&Site::local().machine.host)?;
        let mut submitted = Vec::new();
        for (position, (script, (_, cases))) in self
            .scripts(&folder)?
            .into_iter()
            .zip(&self.jobs)
            .enumerate()
        {
            let path = jobs.join(format!("{}.sh", journal.run_name()));
            std::fs::write(&path, script.0).map_err(store::Error::writing(&path))?;
            let mut options = vec!["--parsable".to_owned()];
            options.extend(
                after
                    .as_ref()
                    .map(|job| format!("--dependency=afterany:{job}")),
            );
            let sbatch = self.sbatch(&folder, &path, &options);
            let job = job_number(&call(&sbatch, REJECTED)?)?;
            journal.append(&Record::Submitted {
                job: job.clone(),
                name: job_name(&folder),
                cases: cases.clone(),
            })?;
            submitted.push(JobStatus {
                job: job.clone(),
                name: job_name(&folder),
                cases: cases.clone(),
                state: "PENDING".into(),
                reason: None,
            });
            // Jobs that share a folder would overwrite each other's files, so they take turns.
            if !self.slurm.at_once || (self.is_first && position == 0) {
                after = Some(job);
            }
        }
        Ok(submitted)
    }
}

/// `sbatch --parsable` prints `JOB` or `JOB;CLUSTER`, and a site's plugin may print more.
fn job_number(output: &str) -> Result<String, Error> {
    let mut numbers = output
        .lines()
        .filter_map(|line| line.split(';').next()?.trim().parse::<u64>().ok());
    numbers
        .next()
        .map(|number| number.to_string())
        .ok_or_else(|| Error::Helper {
            what: "sbatch".into(),
            ending: "it gave no job number".into(),
            output: output.into(),
            fix: "Look in `squeue --me` for a job that it may have queued.".into(),
        })
}
