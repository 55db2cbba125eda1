//! Flags as LLVM's tools take them: with one dash or two, and a value after `=` or as the next argument.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use terrace_passes::{OptionValue, did_you_mean};

use super::{Stop, print_to_stdout};

const HELP_COLUMN: usize = 40;

type Setter<'a> = Box<dyn FnMut(&str) -> Result<(), String> + 'a>;
type Declare<'a> = Box<dyn FnOnce(&mut CommandLine<'a>) + 'a>;

enum Takes {
    Switch,
    OptionalValue(&'static str),
    Value(&'static str),
}

struct Flag<'a> {
    name: &'static str,
    takes: Takes,
    section: Option<&'static str>,
    help: &'static str,
    set: Setter<'a>,
}

/// The flags of a command, each bound to the place that receives its value. `--help` and `--version` are built in.
pub struct CommandLine<'a> {
    usage: String,
    section: Option<&'static str>,
    flags: Vec<Flag<'a>>,
    file: Option<&'a mut Option<PathBuf>>,
    files: Option<&'a mut Vec<PathBuf>>,
    on_demand: Option<Declare<'a>>,
}

impl<'a> CommandLine<'a> {
    /// A command line with no flags yet. Its help starts with `usage`.
    pub fn new(usage: impl Into<String>) -> Self {
        Self {
            usage: usage.into(),
            section: Some("Options"),
            flags: Vec::new(),
            file: None,
            files: None,
            on_demand: None,
        }
    }

    /// Lists the flags that follow under `title` in the help or, with `None`, leaves them out of it.
    pub fn section(&mut self, title: impl Into<Option<&'static str>>) {
        self.section = title.into();
    }

    /// Accepts one argument that is not a flag.
    pub fn file(&mut self, path: &'a mut Option<PathBuf>) {
        self.file = Some(path);
    }

    /// Accepts any number of arguments that are not flags, in place of a single one.
    pub fn files(&mut self, paths: &'a mut Vec<PathBuf>) {
        (self.file, self.files) = (None, Some(paths));
    }

    /// Declares `--name`, which may also be written `--name=true` or `--name=false`.
    pub fn switch(&mut self, name: &'static str, help: &'static str, place: &'a mut bool) {
        self.declare(name, Takes::Switch, help, |value| *place = value);
    }

    /// Declares `--name=VALUE` or `--name VALUE`. A `Vec` is a list with commas. `set` is called for each occurrence.
    pub fn value<T: OptionValue>(
        &mut self,
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
        set: impl FnMut(T) + 'a,
    ) {
        self.declare(name, Takes::Value(placeholder), help, set);
    }

    /// Like [`CommandLine::value`], for text that is taken as it stands, such as a path.
    pub fn text(
        &mut self,
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
        mut set: impl FnMut(&str) + 'a,
    ) {
        self.add(
            name,
            Takes::Value(placeholder),
            help,
            Box::new(move |text| {
                set(text);
                Ok(())
            }),
        );
    }

    /// Declares `--name` or `--name=VALUE`. `set` gets empty text for the former, and may refuse what it gets.
    pub fn optional_value(
        &mut self,
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
        set: impl FnMut(&str) -> Result<(), String> + 'a,
    ) {
        self.add(name, Takes::OptionalValue(placeholder), help, Box::new(set));
    }

    /// Lets `declare` add more flags, once one is met that is not declared yet.
    pub fn declare_on_demand(&mut self, declare: impl FnOnce(&mut Self) + 'a) {
        self.on_demand = Some(Box::new(declare));
    }

    fn declare<T: OptionValue>(
        &mut self,
        name: &'static str,
        takes: Takes,
        help: &'static str,
        mut set: impl FnMut(T) + 'a,
    ) {
        let parse = move |text: &str| {
            T::parse(text).map(&mut set).ok_or_else(|| format!("'--{name}' must be {}, not '{text}'", T::expected()))
        };
        self.add(name, takes, help, Box::new(parse));
    }

    fn add(&mut self, name: &'static str, takes: Takes, help: &'static str, set: Setter<'a>) {
        self.flags.push(Flag { name, takes, section: self.section, help, set });
    }

    /// Reads `arguments`, which don't include the program's name.
    pub fn parse(mut self, arguments: impl IntoIterator<Item = OsString>) -> Result<(), Stop> {
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            match argument.as_encoded_bytes() {
                b"--" => arguments.try_for_each(|file| self.set_file(file))?,
                [b'-', _, ..] => self.set_flag(&into_text(argument)?, &mut arguments)?,
                _ => self.set_file(argument)?,
            }
        }
        Ok(())
    }

    fn set_file(&mut self, file: OsString) -> Result<(), Stop> {
        match &mut self.file {
            Some(place @ None) => **place = Some(file.into()),
            Some(Some(first)) => {
                return Err(Stop::Error(format!(
                    "expected one input, but got '{}' and '{}'",
                    first.display(),
                    file.display()
                )));
            }
            None if let Some(files) = &mut self.files => files.push(file.into()),
            None => return Err(Stop::Error(format!("unexpected argument '{}'", file.display()))),
        }
        Ok(())
    }

    fn set_flag(&mut self, argument: &str, rest: &mut dyn Iterator<Item = OsString>) -> Result<(), Stop> {
        let spelt = argument.strip_prefix("--").unwrap_or(&argument[1..]);
        let (name, value) = spelt.split_once('=').map_or((spelt, None), |(name, value)| (name, Some(value)));
        if let Some(declare) = self.on_demand.take_if(|_| self.flags.iter().all(|flag| flag.name != name)) {
            declare(self);
        }
        let Some(flag) = self.flags.iter_mut().find(|flag| flag.name == name) else {
            return Err(self.answer_undeclared(name));
        };
        let value = match (value, &flag.takes) {
            (Some(value), _) => value.into(),
            (None, Takes::Value(placeholder)) => {
                let missing = || Stop::Error(format!("'{argument}' needs a value, as in '{argument} {placeholder}'"));
                into_text(rest.next().ok_or_else(missing)?)?
            }
            (None, _) => String::new(),
        };
        (flag.set)(&value).map_err(Stop::Error)
    }

    fn answer_undeclared(&self, name: &str) -> Stop {
        let answer = match name {
            "help" | "h" => self.help(),
            "version" => format!("Terrace {}\n", env!("CARGO_PKG_VERSION")),
            _ => {
                let known = self.flags.iter().map(|flag| flag.name).chain(["help", "version"]).map(dashed);
                let suggestion = Some(did_you_mean(&dashed(name), known)).filter(|suggestion| !suggestion.is_empty());
                let advice = suggestion.as_deref().unwrap_or("; --help lists the options");
                return Stop::Error(format!("unknown option '{}'{advice}", dashed(name)));
            }
        };
        print_to_stdout(&answer).err().unwrap_or(Stop::Finished)
    }

    fn help(&self) -> String {
        let mut help = format!("{}\n", self.usage);
        for flags in self.flags.chunk_by(|a, b| a.section == b.section) {
            let Some(title) = flags[0].section else { continue };
            _ = writeln!(help, "\n{title}:");
            for flag in flags {
                let form = match flag.takes {
                    Takes::Switch => dashed(flag.name),
                    Takes::OptionalValue(placeholder) => format!("{}[={placeholder}]", dashed(flag.name)),
                    Takes::Value(placeholder) => format!("{} {placeholder}", dashed(flag.name)),
                };
                _ = writeln!(help, "  {form:HELP_COLUMN$}  {}", flag.help);
            }
        }
        help
    }
}

fn dashed(name: &str) -> String {
    if name.len() == 1 { format!("-{name}") } else { format!("--{name}") }
}

fn into_text(argument: OsString) -> Result<String, Stop> {
    argument.into_string().map_err(|argument| Stop::Error(format!("'{}' is not valid UTF-8", argument.display())))
}
