# Rewrites homograph tables, one file per word, as Senseval XML. Run with LC_ALL=C, as the English
# offsets count bytes, and with these variables:
#   language  english: "word" "label" "sentence" start end, quoted as in CSV
#             japanese: word, number of its token from 1, label, tokens between spaces
#   part      train: the answers go in the XML; test: they go in the file `key`

function unquoted(cell) {
  if (cell !~ /^".*"$/) return cell
  cell = substr(cell, 2, length(cell) - 2)
  gsub(/""/, "\"", cell)
  return cell
}

function escaped(text) {
  gsub(/&/, "\\&amp;", text)
  gsub(/</, "\\&lt;", text)
  gsub(/>/, "\\&gt;", text)
  return text
}

function read_english(    sentence) {
  label = unquoted($2)
  sentence = unquoted($3)
  before = substr(sentence, 1, $4)
  head = substr(sentence, $4 + 1, $5 - $4)
  after = substr(sentence, $5 + 1)
}

function read_japanese(    tokens, count, i) {
  label = $3
  count = split($4, tokens, " ")
  before = after = ""
  head = tokens[$2]
  for (i = 1; i < $2 && i <= count; i++) before = before tokens[i]
  for (i = $2 + 1; i <= count; i++) after = after tokens[i]
}

BEGIN {
  FS = "\t"
  print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
  print "<corpus lang=\"" language "\">"
}

{ sub(/\r$/, "") }

FNR == 1 || NF == 0 { next }

{
  if (language == "english") read_english(); else read_japanese()
  if (head == "" || label == "") {
    print FILENAME ":" FNR ": no word or no label where this script expects one" > "/dev/stderr"
    exit 1
  }
  if (unquoted($1) != word) {
    if (word != "") print "</lexelt>"
    word = unquoted($1)
    print "<lexelt item=\"" word "\">"
  }
  id = word "." part "." (seen[word]++)
  print "<instance id=\"" id "\">"
  if (part == "train") print "<answer instance=\"" id "\" senseid=\"" label "\"/>"
  else print word, id, label > key
  print "<context>\n" escaped(before) "<head>" escaped(head) "</head>" escaped(after) "\n</context>"
  print "</instance>"
}

END {
  if (word != "") print "</lexelt>"
  print "</corpus>"
}
