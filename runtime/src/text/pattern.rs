//! Spreadsheet-style number patterns, such as `$#,##0.00` and `+0.#%`.

use std::iter;

use crate::js;

/// How a placeholder writes a number.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    prefix: Box<str>,
    /// Without these, the number is written plainly.
    digits: Option<Digits>,
    /// It starts with the percent sign, if there is one.
    suffix: Box<str>,
}

#[derive(Clone, Copy, Debug)]
struct Digits {
    shows_plus: bool,
    is_grouped: bool,
    is_percent: bool,
    min_integer: usize,
    min_decimals: usize,
    max_decimals: usize,
}

impl Pattern {
    pub(super) fn parse(pattern: &str) -> Self {
        const INTEGER: &[char] = &['#', '0', ','];
        let Some(start) = pattern.find(INTEGER) else {
            return Self { prefix: "".into(), digits: None, suffix: pattern.into() };
        };
        let (prefix, rest) = pattern.split_at(start);
        let (integer, rest) = split_run(rest, INTEGER);
        let decimals = rest.strip_prefix('.').map(|rest| split_run(rest, &['#', '0']));
        let (decimals, suffix) = decimals.filter(|(run, _)| !run.is_empty()).unwrap_or(("", rest));
        let digits = Digits {
            shows_plus: prefix.ends_with('+'),
            is_grouped: integer.contains(','),
            is_percent: suffix.starts_with('%'),
            min_integer: integer.matches('0').count(),
            min_decimals: split_run(decimals, &['0']).0.len().min(js::MAX_DIGITS),
            max_decimals: decimals.len().min(js::MAX_DIGITS),
        };
        let prefix = prefix.strip_suffix('+').unwrap_or(prefix);
        Self { prefix: prefix.into(), digits: Some(digits), suffix: suffix.into() }
    }

    pub(super) fn write(&self, out: &mut String, value: f64) {
        rule!("text.value");
        rule!("text.value", if self.digits.is_none());
        rule!("text.value", if self.digits.is_none() && (value * 1e6).fract() != 0.0);
        rule!("text.pattern", if self.digits.is_some());
        rule!("text.pattern", if self.digits.is_none() && !self.suffix.is_empty());
        rule!("text.pattern", if !self.prefix.is_empty());
        rule!("text.pattern", if self.digits.is_some() && !self.suffix.is_empty());
        out.push_str(&self.prefix);
        match self.digits {
            Some(digits) => digits.write(out, value),
            None => js::write_number(out, js::with_fixed(value, 6, js::string_to_number)),
        }
        out.push_str(&self.suffix);
    }
}

impl Digits {
    fn write(self, out: &mut String, value: f64) {
        let value = if self.is_percent { value * 100.0 } else { value };
        rule!("text.pattern", if self.is_percent);
        rule!("number.non-finite", degenerate if !value.is_finite());
        rule!("text.pattern.exponent", degenerate if value.abs() >= 1e21);
        if !value.is_finite() {
            return js::write_number(out, value);
        }
        // From 1e21 up this text has an exponent, which the format treats like any other digits.
        js::with_fixed(value.abs(), self.max_decimals, |text| {
            let required = text.len().saturating_sub(self.max_decimals - self.min_decimals);
            let text = &text[..text.trim_end_matches('0').len().max(required)];
            let (integer, decimals) = text.split_once('.').unwrap_or((text, ""));

            rule!("text.pattern.digits");
            rule!("text.pattern.digits", if self.min_decimals > 0);
            rule!("text.pattern.digits", if self.max_decimals > self.min_decimals);
            rule!("text.pattern.digits", if self.min_integer == 0);
            rule!("text.pattern.sign", if value < 0.0);
            rule!("text.pattern.sign", if value < 0.0 && !text.contains(|c| matches!(c, '1'..='9')));
            rule!("text.pattern.sign", if self.shows_plus);
            rule!("text.pattern.sign");
            if value < 0.0 && text.contains(|c| matches!(c, '1'..='9')) {
                out.push('-');
            } else if value >= 0.0 && self.shows_plus {
                out.push('+');
            }
            if self.min_integer > 0 || integer != "0" || decimals.is_empty() {
                self.write_integer(out, integer);
            }
            if !decimals.is_empty() {
                out.push('.');
                out.push_str(decimals);
            }
        });
    }

    fn write_integer(self, out: &mut String, integer: &str) {
        let padding = self.min_integer.saturating_sub(integer.len());
        let (digits, exponent) = integer.split_at(integer.find('e').unwrap_or(integer.len()));
        let count = padding + digits.len();
        rule!("text.pattern.digits", if padding > 0);
        rule!("text.pattern.digits", if self.is_grouped);
        rule!("text.pattern.digits", if self.is_grouped && count > 3);
        for (written, digit) in iter::repeat_n('0', padding).chain(digits.chars()).enumerate() {
            if self.is_grouped && written > 0 && (count - written).is_multiple_of(3) {
                out.push(',');
            }
            out.push(digit);
        }
        out.push_str(exponent);
    }
}

/// Splits `text` after the run of `members` that it starts with.
fn split_run<'t>(text: &'t str, members: &[char]) -> (&'t str, &'t str) {
    text.split_at(text.len() - text.trim_start_matches(members).len())
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    fn format(value: f64, pattern: &str) -> String {
        let mut out = String::new();
        Pattern::parse(pattern).write(&mut out, value);
        out
    }

    #[test]
    fn numbers_are_written_as_the_reference_writes_them() {
        let cases = [
            (1.0 / 3.0, "", "0.333333"),
            (-1e-7, " m", "0 m"),
            (2.5, "0", "3"),
            (1.005, "0.00", "1.00"),
            (2.3, "0.0##", "2.3"),
            (20.0, "0.##", "20"),
            (0.5, "#.0", ".5"),
            (0.0, "#.#", "0"),
            (7.0, "0,000", "0,007"),
            (-1234567.891, "$#,##0.00", "$-1,234,567.89"),
            (0.256, "+0.#% up", "+25.6% up"),
            (-0.001, "+0.0", "0.0"),
            (3.0, "a, 0", "a3 0"),
            (3.0, "0.x", "3.x"),
            (f64::NAN, "<+0.0%>", "<NaN%>"),
            (1e30, "0.#", "1e+3"),
            (1e21, "0,0000000", "0,001e+21"),
        ];
        for (value, pattern, expected) in cases {
            assert_eq!(format(value, pattern), expected, "{value} as {pattern:?}");
        }
    }

    #[test]
    fn decimals_stop_at_a_hundred() {
        assert_eq!(
            format(0.5, &format!("0.{}", "0".repeat(300))),
            format!("0.5{}", "0".repeat(99))
        );
        assert_eq!(format(0.5, &format!("0.{}", "#".repeat(300))), "0.5");
    }
}
