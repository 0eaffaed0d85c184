//! CSS lengths, angles and transforms, as the plain numbers that SVG attributes take.

use std::f64::consts::PI;

use cssparser::Token;

use super::css::{self, Term};
use crate::limits::MAX_NESTING;

/// User units to an inch, as CSS defines them.
const INCH: f64 = 96.0;

/// The size of the font where a file gives none, in user units.
pub(super) const FONT_SIZE: f64 = 16.0;

/// What relative lengths are measured by, in user units.
#[derive(Clone, Copy)]
pub(super) struct Metrics {
    /// The width and height that percentages are of.
    pub size: [f64; 2],
    pub font_size: f64,
}

impl Metrics {
    /// A length in user units, an angle in degrees or a number. 100% is `whole`.
    pub fn quantity(self, text: &str, whole: f64) -> Option<f64> {
        self.sum(text, whole, MAX_NESTING).filter(|number| number.is_finite())
    }

    fn sum(self, text: &str, whole: f64, depth: usize) -> Option<f64> {
        let mut terms = css::terms(text);
        let (mut sum, mut product) = (0.0, self.factor(&terms.next()?, whole, depth)?);
        while let Some(operator) = terms.next() {
            let factor = self.factor(&terms.next()?, whole, depth)?;
            (sum, product) = match operator.token {
                Token::Delim('+') => (sum + product, factor),
                Token::Delim('-') => (sum + product, -factor),
                Token::Delim('*') => (sum, product * factor),
                Token::Delim('/') => (sum, product / factor),
                _ => return None,
            };
        }
        Some(sum + product)
    }

    fn factor(self, term: &Term<'_>, whole: f64, depth: usize) -> Option<f64> {
        match &term.token {
            Token::Number { value, .. } => Some(f64::from(*value)),
            Token::Percentage { unit_value, .. } => Some(f64::from(*unit_value) * whole),
            Token::Dimension { value, unit, .. } => Some(f64::from(*value) * self.unit(unit)?),
            token if *token == Token::ParenthesisBlock || term.function()? == "calc" => {
                self.sum(term.inside, whole, depth.checked_sub(1)?)
            }
            _ => None,
        }
    }

    fn unit(self, name: &str) -> Option<f64> {
        Some(match name.to_ascii_lowercase().as_str() {
            "px" | "deg" => 1.0,
            "in" => INCH,
            "cm" => INCH / 2.54,
            "mm" => INCH / 25.4,
            "q" => INCH / 101.6,
            "pt" => INCH / 72.0,
            "pc" => INCH / 6.0,
            "em" => self.font_size,
            "ex" => self.font_size / 2.0,
            "rem" => FONT_SIZE,
            "grad" => 0.9,
            "rad" => 180.0 / PI,
            "turn" => 360.0,
            _ => return None,
        })
    }

    /// The `transform` attribute that does what the CSS `transform` does, seen from the front.
    pub fn transform(self, value: &str) -> Option<String> {
        if value.parse::<svgtypes::Transform>().is_ok() {
            return Some(value.to_owned());
        }
        let (mut list, mut is_tilted) = (String::new(), false);
        for term in css::terms(value).filter(|term| !term.is_word("none")) {
            let name = term.function()?;
            // One turn out of the plane only foreshortens. A second would need the depth.
            if matches!(name.as_str(), "rotatex" | "rotatey")
                && std::mem::replace(&mut is_tilted, true)
            {
                return None;
            }
            list += &self.function(&name, css::items(term.inside))?;
        }
        Some(list)
    }

    /// The same for the properties `translate`, `rotate` and `scale`, which have no commas.
    pub fn property(self, name: &str, value: &str) -> Option<String> {
        let mut words = Vec::from_iter(css::terms(value).map(|term| &value[term.range]));
        let axis = ["x", "y", "z"].into_iter().find(|axis| words.contains(axis));
        words.retain(|&word| Some(word) != axis);
        match words[..] {
            ["none"] => Some(String::new()),
            [_, _, _, ..] => self.function(&format!("{name}3d"), words.into_iter()),
            _ => self.function(&format!("{name}{}", axis.unwrap_or("")), words.into_iter()),
        }
    }

    fn function<'a>(self, name: &str, arguments: impl Iterator<Item = &'a str>) -> Option<String> {
        let [width, height] = self.size;
        let whole = |index| match (name, index) {
            ("translatey", _) | ("translate" | "translate3d", 1) => height,
            _ if name.starts_with("translate") => width,
            _ => 1.0,
        };
        let numbers = arguments.enumerate().map(|(index, text)| self.quantity(text, whole(index)));
        let numbers = numbers.collect::<Option<Vec<_>>>()?;
        let [cos, tan] = [libm::cos, libm::tan].map(|of| move |angle: f64| of(angle.to_radians()));
        let [a, b, c, d, e, f] = match (name, &numbers[..]) {
            ("rotate" | "rotatez", &[angle]) => return Some(format!("rotate({angle})")),
            ("rotate3d", &[0.0, 0.0, z, angle]) if z != 0.0 => {
                return Some(format!("rotate({})", angle * z.signum()));
            }
            ("rotate", &[angle, x, y]) => return Some(format!("rotate({angle} {x} {y})")),
            ("translate" | "translatex", &[x]) => [1.0, 0.0, 0.0, 1.0, x, 0.0],
            ("translatey", &[y]) => [1.0, 0.0, 0.0, 1.0, 0.0, y],
            ("translate", &[x, y]) | ("translate3d", &[x, y, _]) => [1.0, 0.0, 0.0, 1.0, x, y],
            ("translatez" | "scalez", &[_]) => return Some(String::new()),
            ("scale", &[both]) => [both, 0.0, 0.0, both, 0.0, 0.0],
            ("scalex", &[x]) => [x, 0.0, 0.0, 1.0, 0.0, 0.0],
            ("scaley", &[y]) => [1.0, 0.0, 0.0, y, 0.0, 0.0],
            ("scale", &[x, y]) | ("scale3d", &[x, y, _]) => [x, 0.0, 0.0, y, 0.0, 0.0],
            ("rotatex", &[angle]) => [1.0, 0.0, 0.0, cos(angle), 0.0, 0.0],
            ("rotatey", &[angle]) => [cos(angle), 0.0, 0.0, 1.0, 0.0, 0.0],
            ("skew" | "skewx", &[x]) => [1.0, 0.0, tan(x), 1.0, 0.0, 0.0],
            ("skewy", &[y]) => [1.0, tan(y), 0.0, 1.0, 0.0, 0.0],
            ("skew", &[x, y]) => [1.0, tan(y), tan(x), 1.0, 0.0, 0.0],
            ("matrix", &[a, b, c, d, e, f])
            | ("matrix3d", &[a, b, 0.0, 0.0, c, d, 0.0, 0.0, _, _, _, _, e, f, _, 1.0]) => {
                [a, b, c, d, e, f]
            }
            _ => return None,
        };
        Some(format!("matrix({a} {b} {c} {d} {e} {f})"))
    }

    /// A `transform-origin`, from the corner of the box that percentages are of.
    pub fn origin(self, value: &str) -> Option<[f64; 2]> {
        let mut words = css::terms(value).map(|term| value[term.range].to_ascii_lowercase());
        let mut words = [words.next()?, words.next().unwrap_or_else(|| "center".to_owned())];
        if matches!(&*words[0], "top" | "bottom") || matches!(&*words[1], "left" | "right") {
            words.reverse();
        }
        let along = |axis: usize| match &*words[axis] {
            "left" | "top" => Some(0.0),
            "center" => Some(self.size[axis] / 2.0),
            "right" | "bottom" => Some(self.size[axis]),
            length => self.quantity(length, self.size[axis]),
        };
        Some([along(0)?, along(1)?])
    }
}
