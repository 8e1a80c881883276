//! The lines of exported text in the page. An export has hundreds and a keystroke changes one or two, so they are
//! kept by hand, without a signal for each.

use leptos::prelude::document;
use poolsmith_core::field::Field;
use poolsmith_core::format::Export;
use web_sys::{Element, Text};

/// The browser skips a group that is out of view. `style/data.css` has the same number, for its height.
const LINES_IN_A_GROUP: usize = 16;

#[derive(Default)]
pub struct CodeLines(Vec<Line>);

struct Line {
    text: String,
    marked: bool,
    row: Element,
    coloured: Element,
    /// Before, in and after the coloured part.
    parts: [Text; 3],
}

impl CodeLines {
    pub fn draw(&mut self, holder: &Element, export: &Export, focused: Option<&Field>) -> Option<()> {
        let is_focused = |field: &Field| {
            let rest = focused.and_then(|focused| field.path.strip_prefix(focused.path));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        let mut count = 0;
        for (text, field) in export.text.lines().zip(&export.fields) {
            if count == self.0.len() {
                if count.is_multiple_of(LINES_IN_A_GROUP) {
                    child(holder, "div")?.set_class_name("lines");
                }
                self.0.push(Line::at_end_of(&holder.last_element_child()?)?);
            }
            self.0.get_mut(count)?.show(text, field.is_some_and(is_focused));
            count += 1;
        }
        while self.0.len() > count {
            self.0.pop()?.row.remove();
            if self.0.len().is_multiple_of(LINES_IN_A_GROUP) {
                holder.last_element_child()?.remove();
            }
        }
        Some(())
    }
}

impl Line {
    fn at_end_of(group: &Element) -> Option<Self> {
        let row = child(group, "div")?;
        let before = text_in(&row)?;
        let coloured = child(&row, "span")?;
        coloured.set_class_name("text");
        let parts = [before, text_in(&coloured)?, text_in(&row)?];
        Some(Self { text: String::new(), marked: false, row, coloured, parts })
    }

    fn show(&mut self, text: &str, marked: bool) {
        if std::mem::replace(&mut self.marked, marked) != marked {
            self.row.set_class_name(if marked { "marked" } else { "" });
        }
        if self.text == text {
            return;
        }
        if is_comment(text) != is_comment(&self.text) {
            self.coloured.set_class_name(if is_comment(text) { "comment" } else { "text" });
        }
        for ((node, new), old) in self.parts.iter().zip(split(text)).zip(split(&self.text)) {
            if new != old {
                node.set_data(new);
            }
        }
        text.clone_into(&mut self.text);
    }
}

fn child(parent: &Element, tag: &str) -> Option<Element> {
    document().create_element(tag).ok().filter(|element| parent.append_child(element).is_ok())
}

fn text_in(parent: &Element) -> Option<Text> {
    Some(document().create_text_node("")).filter(|text| parent.append_child(text).is_ok())
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Text in quotes, and comments, stand out.
fn split(line: &str) -> [&str; 3] {
    let from = line
        .find(['=', ':'])
        .and_then(|at| Some(at + line[at..].find('"')?))
        .or_else(|| line.find('"').filter(|_| !line.contains(':')));
    let quoted = from.zip(line.rfind('"').map(|end| end + 1)).unwrap_or_default();
    let (start, end) = if is_comment(line) { (0, line.len()) } else { quoted };
    [0..start, start..end, end..line.len()].map(|range| line.get(range).unwrap_or_default())
}
