package text

import "strings"

// An escaped backslash is matched first, so that what follows it is left alone.
var htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// PlainJSON gives JSON for a person to read, without the escapes that encoding/json adds for HTML's sake.
func PlainJSON(encoded []byte) string { return htmlEscapes.Replace(string(encoded)) }
