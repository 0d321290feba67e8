# Turns a page of the manual into a script for bash. A `toml` block is written to the file that its first line names.
# An `sh` block is run; a line that ends in "# status N" has to give that, and a `text` block lists lines of its output.
# Each section is followed by `after "TITLE"`.
function end_section() { if (title != "") print "after \"" title "\"" }

block == "" && /^## / { end_section(); title = substr($0, 4); next }
block == "" && /^```/ { block = substr($0, 4); first = 1; next }
/^```$/ { if (block == "toml") print "END_OF_FILE"; block = ""; next }
block == "toml" && first { print "mkdir -p \"$(dirname " $2 ")\"; cat >" $2 " <<'END_OF_FILE'"; first = 0; next }
block == "toml" { print }
block == "text" { print "grep -qxFf - output <<'END_OF_LINE'\n" $0 "\nEND_OF_LINE" }
block == "sh" && /# status [0-9]+$/ {
  status = $NF
  sub(/ *# status [0-9]+$/, "")
  print "status=0; " $0 " >output || status=$?; cat output; test $status = " status
  next
}
block == "sh" { print }
END { end_section() }
