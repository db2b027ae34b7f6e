# The job summary for the JSON of pr-ready, pr-status or pr-merge.
# It is one block of HTML, inside which a forge's text is read as neither Markdown nor markup.

# Control characters, and those that reorder text, could make it say what it does not.
def text:
  tostring | gsub("\\s+"; " ") | gsub("[\\p{Cc}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"; "\ufffd") | @html;

def link: if .url then "<a href=\"\(.url | text)\">#\(.number)</a>" else "#\(.number)" end;

def reasons:
  [.blockers[] | "<code>\(.code | text)</code> \(.detail | text)"] as $blockers
  | (if $blockers == [] then [.detail // empty | text] else $blockers end) + [.notes[] | text]
  | join("<br>");

def row:
  "<tr><td>\(link) \(.title // "" | text)</td><td>\(.status // .state | text)</td><td>\(reasons)</td></tr>";

.prs // [.]
| if . == [] then
    "No open pull request matches."
  else
    "<table>", "<tr><th>Pull request</th><th>State</th><th>Why</th></tr>", (.[] | row), "</table>"
  end,
  ""
