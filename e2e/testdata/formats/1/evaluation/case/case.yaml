version: 1
task: Mend a.txt.
verify: grep -q good a.txt
solve: echo good > a.txt
