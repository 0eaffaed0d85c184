//! The frame of a plot, as SVG.

/// Okabe and Ito's, which the colour-blind can tell apart.
pub const COLOURS: [&str; 3] = ["#0072b2", "#d55e00", "#009e73"];

pub struct Axis {
    is_logarithmic: bool,
    /// Its ends, as logarithms if it is logarithmic.
    range: [f64; 2],
    pixels: [f64; 2],
}

impl Axis {
    /// One that holds these values, with a margin.
    pub fn around(values: &[f64], is_logarithmic: bool, pixels: [f64; 2]) -> Self {
        let scaled =
            values.iter().map(|&value| if is_logarithmic { libm::log10(value) } else { value });
        let (low, high) = (
            scaled.clone().fold(f64::INFINITY, f64::min),
            scaled.fold(f64::NEG_INFINITY, f64::max),
        );
        let margin = 0.07 * (high - low);
        Self { is_logarithmic, range: [low - margin, high + margin], pixels }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let scaled = if self.is_logarithmic { libm::log10(value) } else { value };
        let share = (scaled - self.range[0]) / (self.range[1] - self.range[0]);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    /// A few round values: powers of ten, or multiples of 1, 2 or 5 times one.
    fn ticks(&self) -> Vec<f64> {
        let ([low, high], rounded) = (self.range, |value: f64| (value * 1e6).round() / 1e6);
        let power = libm::exp10(libm::log10((high - low) / 6.0).floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let round =
            steps.into_iter().find(|step| (high - low) / step < 7.0).unwrap_or(10.0 * power);
        let step = if self.is_logarithmic { 1.0 } else { round };
        // Under two decades, a logarithmic axis has those too.
        if self.is_logarithmic && high - low < 2.0 {
            let all = (low.floor() as i32..=high as i32)
                .flat_map(|k| [1.0, 2.0, 5.0].map(|it| it * libm::exp10(k.into())));
            return all.filter(|&it| (low..high).contains(&libm::log10(it))).map(rounded).collect();
        }
        let scaled = ((low / step).ceil() as i32..=(high / step).floor() as i32)
            .map(|k| f64::from(k) * step);
        let values = scaled.map(|it| if self.is_logarithmic { libm::exp10(it) } else { it });
        values.map(rounded).collect()
    }
}

pub fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{words}</text>\n")
}

/// The opening of a white picture.
pub fn page(width: u32, height: u32) -> String {
    let size = format!("width='{width}' height='{height}'");
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' {size} font-family='sans-serif' font-size='13'>\n\
         <rect {size} fill='white'/>\n"
    )
}

/// The lines, numbers and names of two axes.
pub fn grid([across, up]: [&Axis; 2], names: [&str; 2]) -> String {
    let (mut svg, [left, right], [bottom, top]) = (String::new(), across.pixels, up.pixels);
    for tick in across.ticks() {
        let x = across.pixel(tick);
        svg += &format!("<path d='M{x:.0} {bottom}V{top}' stroke='#ddd'/>\n");
        svg += &text(x, bottom + 16.0, "middle", &tick.to_string());
    }
    for tick in up.ticks() {
        let y = up.pixel(tick);
        svg += &format!("<path d='M{left} {y:.0}H{right}' stroke='#ddd'/>\n");
        svg += &text(left - 6.0, y + 4.0, "end", &tick.to_string());
    }
    svg += &text(0.5 * (left + right), bottom + 38.0, "middle", names[0]);
    let label = text(-0.5 * (bottom + top), left - 50.0, "middle", names[1]);
    svg + &format!("<g transform='rotate(-90)'>{label}</g>\n")
}
