//! Lets the things of a random scene tear, and swings blades through them.

use rand::Rng;

use super::Maker;

impl Maker {
    /// The `keys` of an object, with a `tear_strain` if it can take one. A sheet is finer too, so that cracks can run.
    pub(super) fn weakened(&mut self, keys: String) -> String {
        let strain = format!("tear_strain = {:?}", self.between(1e-3, 0.5));
        if keys.contains("'jellyfish'") || keys.contains("'lathe'") {
            keys.replace("sheet = { ", &format!("sheet = {{ {strain}, "))
        } else if keys.contains("'cloth'") {
            let finer = format!("{strain}\nresolution = [{}, ", self.pick(&[4, 7]));
            keys.replace("resolution = [3, ", &finer)
        } else if keys.contains("density") && !keys.contains("'mesh'") {
            format!("{keys}\n{strain}")
        } else {
            keys.replace("], stiffness", &format!("], {strain}, stiffness"))
        }
    }

    /// Some inputs. Most are early, and go through where some thing starts.
    pub(super) fn cuts(&mut self) -> Vec<String> {
        let count = self.random.random_range(1..6);
        let cut = |_| {
            let middle = self.pick(&self.joinable.clone()).middle + self.scatter(0.1);
            let size = self.pick(&[0.2, 2.0]);
            let [u, v] = [0; 2].map(|_| self.scatter(1.0).direction() * size);
            let corners = [middle + u, middle - u + v, middle - u - v];
            let blade = match self.dimension {
                2 => self.places([middle + u, middle - u]),
                _ => self.places(corners),
            };
            let at = self.pick(&[0.0, 0.1, 1.0]) * self.random.random_range(0.0..self.time);
            format!("at = {at:?}\ncommand = 'cut'\nvalue = {blade}")
        };
        (0..count).map(cut).collect()
    }
}
