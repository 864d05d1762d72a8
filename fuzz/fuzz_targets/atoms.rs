//! An XYZ or LAMMPS data file, and then one step of its system.

#![no_main]

use workspan_kernels::md::{Settings, Simulation, files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(input) = files::read(bytes, None) else {
        return;
    };
    let mut settings = Settings::default();
    settings.cutoff = input.cutoff.unwrap_or(settings.cutoff);
    if let Ok(mut simulation) = Simulation::new(input.system, settings)
        && simulation.run(1).is_ok()
    {
        let (thermo, check) = (simulation.thermo(), simulation.check());
        assert!(thermo.energy().is_finite(), "{thermo:?}");
        assert!(check.passed(), "{check:?}");
    }
});
