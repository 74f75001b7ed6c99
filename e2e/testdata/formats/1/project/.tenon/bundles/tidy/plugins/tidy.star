# Before the model finishes, looks for what was only meant for debugging among the lines
# that the last commit lacks. Each is named once, so one that is wanted can stay.

LEFTOVERS = "|".join([
    r"^\s*debugger;?\s*$",
    r"\bconsole\.(log|debug)\(",
    r"\b(describe|it|test)\.only\(",
    r"^\s*breakpoint\(\)",
    r"\bi?pdb\.set_trace\(",
    r"\bdbg!\(",
    r"\bbinding\.(pry|irb)\b",
    r"^(<{7}|>{7}) ",
])

def leftovers(path):
    if search(r"(?i)\.(md|rst|txt)$", path):
        return []
    diff = ["git", "diff", "--no-color", "--no-ext-diff", "-U0"]
    if sh(["git", "cat-file", "-e", "HEAD:./" + path]).ok:
        diff += ["HEAD", "--", path]
    else:
        diff += ["--no-index", "--", "/dev/null", path]
    added = [line[1:] for line in sh(diff).output.splitlines() if line.startswith("+") and not line.startswith("+++ ")]
    return [path + ": " + line.strip() for line in added if search(LEFTOVERS, line)]

def check(turn):
    new = [found for path in turn["changed"] for found in leftovers(path) if found not in state]
    for found in new:
        state[found] = True
    if new:
        return "These lines look left over from debugging. Take them out, or say why they stay:\n" + "\n".join(new)

gate(check)
