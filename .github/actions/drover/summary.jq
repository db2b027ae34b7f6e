# The job summary for the JSON of pr-ready, pr-status or pr-merge.
# It is one block of HTML, inside which a forge's text is read as neither Markdown nor markup.

def text: tostring | gsub("\\s+"; " ") | @html;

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
