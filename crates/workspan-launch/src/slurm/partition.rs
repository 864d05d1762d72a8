//! The partition that jobs will queue in.

use workspan_formats::duration;
use workspan_model::Seconds;

use crate::{Error, Invocation};

/// What `sinfo` says of a partition, or of a list of them.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Partition {
    pub name: String,
    pub time_limit: Option<Seconds>,
    /// The CPUs of its smallest node and of its largest.
    pub node_cpus: (u32, u32),
    /// Whether each job gets whole nodes.
    pub is_exclusive: bool,
}

impl Partition {
    /// Describes the partitions in the list `names`, or else the default one, if `sinfo` shows it.
    pub fn ask(names: Option<&str>) -> Result<Option<Self>, Error> {
        let sinfo = Invocation::new([
            "sinfo",
            "--noheader",
            "--all",
            "--exact",
            "--format=%P|%l|%c|%h",
        ]);
        let listing = super::call(
            &sinfo,
            "Check that Slurm is up and that this host may submit jobs.",
        )?;
        let inherited = std::env::var("SBATCH_PARTITION").ok();
        Ok(Self::among(&listing, names.or(inherited.as_deref())))
    }

    fn among(listing: &str, names: Option<&str>) -> Option<Self> {
        let rows = listing.lines().filter_map(|line| {
            let [starred, limit, cpus, sharing] =
                line.split('|').collect::<Vec<_>>().try_into().ok()?;
            let name = starred.trim_end_matches('*');
            let cpus = cpus
                .trim_end_matches('+')
                .parse()
                .ok()
                .filter(|&cpus| cpus > 0)?;
            let is_wanted = names.map_or(name != starred, |names| {
                names.split(',').any(|wanted| wanted == name)
            });
            is_wanted.then(|| Self {
                name: name.into(),
                time_limit: duration::parse(limit).ok(),
                node_cpus: (cpus, cpus),
                is_exclusive: sharing == "EXCLUSIVE",
            })
        });
        rows.reduce(|a, b| Self {
            // A job runs in whichever of them will have it.
            time_limit: a
                .time_limit
                .zip(b.time_limit)
                .map(|(a, b)| Seconds(a.0.max(b.0))),
            node_cpus: (
                a.node_cpus.0.min(b.node_cpus.0),
                a.node_cpus.1.max(b.node_cpus.1),
            ),
            is_exclusive: a.is_exclusive || b.is_exclusive,
            name: names.map_or(a.name, str::to_owned),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_starred_partition_is_the_default_and_its_nodes_may_differ() {
        let listing = "debug|30:00|8|NO\nbatch*|2-00:00:00|64|EXCLUSIVE\nbatch*|2-00:00:00|128|EXCLUSIVE\nlong|infinite|64|NO";
        let batch = Partition {
            name: "batch".into(),
            time_limit: Some(Seconds(172_800.0)),
            node_cpus: (64, 128),
            is_exclusive: true,
        };
        assert_eq!(Partition::among(listing, None), Some(batch));
        let limit =
            |name| Partition::among(listing, Some(name)).map(|partition| partition.time_limit);
        assert_eq!(
            [limit("debug"), limit("long"), limit("none")],
            [Some(Some(Seconds(1800.0))), Some(None), None]
        );
    }
}
