# Gives the model what git knows of a file, which reading it does not show.

def git(*words):
    run = sh(["git"] + list(words))
    if not run.ok:
        fail(run.output)
    return run.output

def why(args):
    lines = "%d,%d:%s" % (args["first"], args.get("last", args["first"]), args["path"])
    return git("log", "-n", "8", "--no-patch", "--format=%h %as %s%n%b", "-L", lines)

def together(path):
    log = git("log", "-n", "50", "--no-merges", "--full-diff", "--name-only", "--relative", "--format=%x2F", "--", path)
    commits = [text.split("\n") for text in ("\n" + log).split("\n/\n")[1:]]
    counts = {}
    for names in commits:
        if len(names) <= 30:  # a sweeping commit ties nothing together
            for name in names:
                if name and name != path.removeprefix("./"):
                    counts[name] = counts.get(name, 0) + 1
    most = sorted(counts.items(), key = lambda item: (-item[1], item[0]))[:10]
    return "\n".join(["%s: %d of %d commits" % (name, n, len(commits)) for name, n in most]) or "No file has changed with it."

tool("why", "The commits that made some lines of a file what they are, with their messages.", why,
     params = {"path": "the file", "first": {"type": "integer"}, "last?": {"type": "integer"}})
tool("changes_with", "The files that usually change with a file, and so may need your change too.",
     lambda args: together(args["path"]), params = {"path": "the file"})
command("changes-with", "List the files that usually change with one", lambda path: together(path) if path else "Name a file.",
        takes = "FILE", during_turn = True)
