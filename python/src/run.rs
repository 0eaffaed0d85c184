//! A simulation with the recording that is being made of it.

use std::io::{self, Cursor};

use sinew_core::{Executor, Report};
use sinew_export::Picture;
use sinew_replay::{Recorder, Recording, Spacing, checkpoint};
use sinew_scenes::{Input, Simulation};

use crate::REGISTRY;
use crate::errors::{Outcome, mistake};

#[derive(Clone)]
pub struct Run {
    pub simulation: Simulation,
    recorder: Option<Recorder<Vec<u8>>>,
    pub threads: usize,
    averages_loads: bool,
}

/// A run in plain values: its checkpoint, any recording, its threads, and whether it averages its loads.
pub type Pickled = (Vec<u8>, Option<Vec<u8>>, usize, bool);

fn recorder_of(simulation: &Simulation) -> io::Result<Recorder<Vec<u8>>> {
    Recorder::new(Vec::new(), simulation, Spacing::default())
}

impl Run {
    /// That of a simulation at its start.
    pub fn new(simulation: Simulation, records: bool, threads: usize) -> Outcome<Self> {
        let recorder = records.then(|| recorder_of(&simulation)).transpose()?;
        Ok(Self { simulation, recorder, threads, averages_loads: false })
    }

    /// The one that a `recording` is of, as it was after a `tick`.
    pub fn sought(
        recording: &Recording,
        tick: u64,
        records: bool,
        threads: usize,
    ) -> Outcome<Self> {
        let simulation = recording.seek(tick, &REGISTRY, Executor::new(threads)?)?;
        let recorder = records
            .then(|| Recorder::resume(Vec::new(), recording, &simulation, Spacing::default()))
            .transpose()?;
        Ok(Self { simulation, recorder, threads, averages_loads: false })
    }

    pub fn average_loads(&mut self, is_wanted: bool) {
        self.averages_loads = is_wanted;
        self.simulation.average_loads(is_wanted);
    }

    pub fn reset(&mut self) -> Outcome<()> {
        self.simulation.reset();
        if let Some(recorder) = &mut self.recorder {
            *recorder = recorder_of(&self.simulation)?;
        }
        self.average_loads(self.averages_loads);
        Ok(())
    }

    /// Runs one tick, with these `inputs` or else the scene's. One that blows up is recorded too.
    pub fn tick(&mut self, inputs: Option<&[Input]>) -> Outcome<Report> {
        let report = match inputs {
            Some(inputs) => self.simulation.replay(inputs),
            None => self.simulation.step(),
        };
        self.recorder.iter_mut().try_for_each(|it| it.record(&self.simulation))?;
        Ok(report?)
    }

    fn recorded_bytes(&self) -> Outcome<Option<Vec<u8>>> {
        Ok(self.recorder.clone().map(|it| it.finish(&self.simulation)).transpose()?)
    }

    /// All that has run so far.
    pub fn recording(&self) -> Outcome<Recording> {
        let bytes = self
            .recorded_bytes()?
            .ok_or_else(|| mistake("it is not being recorded; start it with `record=True`"))?;
        Ok(Recording::read(Cursor::new(bytes))?)
    }

    pub fn pickled(&self) -> Outcome<Pickled> {
        Ok((
            checkpoint::write(&self.simulation)?,
            self.recorded_bytes()?,
            self.threads,
            self.averages_loads,
        ))
    }

    pub fn unpickled((state, recorded, threads, averages_loads): Pickled) -> Outcome<Self> {
        let (simulation, mut recorder) =
            (checkpoint::read(&state, &REGISTRY, Executor::new(threads)?)?, None);
        if let Some(bytes) = recorded {
            recorder = Self::sought(
                &Recording::read(Cursor::new(bytes))?,
                simulation.tick(),
                true,
                threads,
            )?
            .recorder;
        }
        let mut run = Self { simulation, recorder, threads, averages_loads };
        run.average_loads(averages_loads);
        Ok(run)
    }
}

/// A simulation as it stands, with some changes of its `camera` that it does not keep.
pub fn picture(simulation: &Simulation, camera: &[String]) -> Outcome<Picture> {
    let mut shown = simulation.clone();
    camera.iter().try_for_each(|it| shown.change(it))?;
    Ok(Picture::of(&shown))
}
