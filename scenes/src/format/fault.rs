//! What is wrong with a scene, and under which key.
//!
//! A fault knows nothing of files or lines, so plugins need not either. Its path is turned into a
//! place in the text only when it is reported, which keeps loading linear in the size of the file.

use crate::limits::MAX_NAME_LENGTH;

/// Most choices that a message lists. A scene may have thousands of names.
const MAX_LISTED: usize = 50;

/// A mistake in a table of parameters.
///
/// ```
/// let fault = sinew_scenes::Fault::new("zero-length edge", "remove this point");
/// let fault = fault.at("points").item(3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub(crate) problem: String,
    pub(crate) advice: String,
    pub(crate) notes: Vec<String>,
    pub(crate) path: Vec<Step>,
    /// Whether the last key of the path is at fault, rather than its value.
    pub(crate) blames_key: bool,
    /// The word that was likely meant.
    pub(crate) suggestion: Option<Box<str>>,
}

/// A fault as an editor needs it: in words with no excerpt of the file, and with its place in the document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// What is wrong and what to do, and then a line for each note.
    pub text: String,
    /// From the top of the document. It is empty if the place is not known.
    pub path: Vec<Step>,
    /// Whether the last key of the path is at fault, rather than its value.
    pub blames_key: bool,
    /// The word that was likely meant there.
    pub suggestion: Option<String>,
}

/// One move down into a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// To the value of a key.
    Key(String),
    /// To an item of a list.
    Item(usize),
}

impl Fault {
    /// A fault in the table as a whole. `problem` is a phrase that reads well before `in strand
    /// "rope"`. `advice` is printed under the place, and says what to do.
    pub fn new(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        let (problem, advice) = (problem.into(), advice.into());
        Self {
            problem,
            advice,
            notes: Vec::new(),
            path: Vec::new(),
            blames_key: false,
            suggestion: None,
        }
    }

    /// A fault in the value of `key`.
    pub fn invalid(key: &str, advice: impl Into<String>) -> Self {
        Self::new(format!("invalid `{key}`"), advice).at(key)
    }

    /// Narrows the place to the value of `key`.
    pub fn at(mut self, key: &str) -> Self {
        self.path.push(Step::Key(key.to_owned()));
        self
    }

    /// Narrows the place to one item of a list.
    pub fn item(mut self, index: usize) -> Self {
        self.path.push(Step::Item(index));
        self
    }

    /// Moves a fault that was found in item `index` of the list `key` out to the table around it.
    pub fn within(self, key: &str, index: usize) -> Self {
        self.under(Step::Item(index)).under(Step::Key(key.to_owned()))
    }

    pub(crate) fn under(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    /// Blames `key` itself, whatever its value.
    pub(crate) fn on_key(self, key: &str) -> Self {
        Self { blames_key: true, ..self.at(key) }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// A key that is valid elsewhere, but would do nothing here.
    pub(crate) fn meaningless(key: &str, reason: &str) -> Self {
        Self::new(format!("`{key}` has no meaning"), reason).on_key(key)
    }

    /// A `word` that is none of the `choices`, with the nearest of them as the advice.
    pub(crate) fn unknown<'a>(
        noun: &str,
        word: &str,
        choices: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let (word, choices) = (excerpt(word), Vec::from_iter(choices));
        let problem = format!("unknown {noun} `{word}`");
        let remoteness = |choice: &&&str| (distance(&word, choice), !choice.starts_with(&word));
        let Some(nearest) = choices.iter().min_by_key(remoteness) else {
            return Self::new(problem, format!("there is no {noun} to choose from"));
        };
        if is_near(&word, nearest) {
            let fault = Self::new(problem, format!("did you mean `{nearest}`?"));
            return Self { suggestion: Some((*nearest).into()), ..fault };
        }
        let fault = Self::new(problem, format!("the nearest {noun} is `{nearest}`"));
        match choices.len() {
            2..=MAX_LISTED => fault.note(format!("the choices are {}", list(choices))),
            _ => fault,
        }
    }

    /// Adds that an unknown `name` may be right, in another program.
    pub(crate) fn or_a_plugin(self, name: &str) -> Self {
        self.note(format!("if `{}` is a plugin, use the program that has it", excerpt(name)))
    }

    /// For a fault in the table that is at the end of the path `to`.
    pub(crate) fn diagnosis(&self, to: &[Step]) -> Diagnosis {
        Diagnosis {
            path: [to, &self.path].concat(),
            blames_key: self.blames_key,
            suggestion: self.suggestion.as_deref().map(str::to_owned),
            ..Diagnosis::unplaced(&self.problem, &self.advice, &self.notes)
        }
    }

    /// Says whose table it is: `strand "rope"`, for example.
    pub(crate) fn owned_by(mut self, owner: &str) -> Self {
        self.problem = format!("{} in {owner}", self.problem);
        self
    }
}

impl Diagnosis {
    pub(crate) fn unplaced(problem: &str, advice: &str, notes: &[String]) -> Self {
        let head =
            if advice.is_empty() { problem.to_owned() } else { format!("{problem}: {advice}") };
        let notes = notes.iter().filter(|note| !note.is_empty());
        Self { text: notes.fold(head, |text, note| format!("{text}\n{note}")), ..Self::default() }
    }
}

/// The restricted Damerau-Levenshtein distance, in which a swap of two neighbours is one edit.
fn distance(word: &str, choice: &str) -> usize {
    strsim::osa_distance(&word.to_lowercase(), &choice.to_lowercase())
}

/// Whether `word` is likely to be a slip for `choice`: one edit in three letters, or its start.
pub(crate) fn is_near(word: &str, choice: &str) -> bool {
    let edits = distance(&excerpt(word), choice);
    edits <= (choice.chars().count() + 1) / 3 || (word.len() > 2 && choice.starts_with(word))
}

/// The words in backticks, with commas between.
pub(crate) fn list<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("`{word}`"))).join(", ")
}

/// As much of the user's text as a message may quote.
pub(crate) fn excerpt(text: &str) -> String {
    let short = match text.char_indices().nth(MAX_NAME_LENGTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    short.replace(char::is_control, " ")
}
