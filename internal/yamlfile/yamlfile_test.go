package yamlfile

import (
	"reflect"
	"strings"
	"testing"
)

type document struct {
	Title string         `yaml:"title"`
	List  []string       `yaml:"list"`
	Map   map[string]int `yaml:"map"`
}

// readBoth reads the same bytes as a packet's file and as the config file.
func readBoth(data string) (packet, config document, packetErr, configErr error) {
	packetErr = Decode("f", []byte(data), &packet).Err()
	fields := Fields{"title": &config.Title, "list": &config.List, "map": &config.Map}
	configErr = DecodeConfig("f", []byte(data), fields, packetRules{})
	return packet, config, packetErr, configErr
}

func littleEndian(latin1 string) string {
	var encoded strings.Builder
	for _, r := range latin1 {
		encoded.Write([]byte{byte(r), 0})
	}
	return encoded.String()
}

func TestIntactTextIsRead(t *testing.T) {
	for saved, want := range map[string]string{
		"title: café\n":                                    "café",
		"\ufefftitle: café\r\n":                            "café",
		"\xff\xfe" + littleEndian("title: café"):           "café",
		littleEndian("title: café"):                        "café",
		"# caf\xe9\ntitle: tea # \x93hot\x94\n":            "tea",
		"```yaml\ntitle:\u00a0tea\n```":                    "tea",
		"title: a\ufffd":                                   "a\ufffd",
		"\xff\xfe" + littleEndian("title: a") + "\xfd\xff": "a\ufffd",
	} {
		packet, config, packetErr, configErr := readBoth(saved)
		if packetErr != nil || configErr != nil || packet.Title != want || config.Title != want {
			t.Errorf("%q: got %q, %v and %q, %v", saved, packet.Title, packetErr, config.Title, configErr)
		}
	}
}

func TestDamagedTextIsRefused(t *testing.T) {
	const notUTF8, broken, nuls = "the text here is not UTF-8", "f: the file is broken UTF-16", "the file holds NUL bytes"
	for name, c := range map[string]struct{ saved, want string }{
		"Windows-1252":            {"list: []\ntitle: caf\xe9\n", "f:2: " + notUTF8},
		"Windows-1252 after mark": {"\ufefftitle: 'caf\xe9'\n", "f:1: " + notUTF8},
		"Windows-1252 in a block": {"title: |\n  # caf\xe9\n", "f:2: " + notUTF8},
		"Windows-1252 in a key":   {"map: {caf\xe9: 1}", "f:1: " + notUTF8},
		"odd length":              {"\xff\xfe" + littleEndian("title: a") + "b", broken},
		"odd length, no mark":     {littleEndian("title: a") + "b", broken},
		"a byte lost in comment":  {"\xff\xfe" + littleEndian("# a") + littleEndian(" b\ntitle: a\n")[1:], broken},
		"a lone surrogate":        {"\xff\xfe" + littleEndian("title: a") + "\x00\xd8" + littleEndian("b\n"), broken},
		"NUL in a value":          {"list: []\ntitle: a\x00b\n", "f:2: " + nuls},
		"NULs over a line end":    {"# note\x00\x00title: a\n", "f:1: " + nuls},
		"UTF-32":                  {"\xff\xfe\x00\x00" + littleEndian(littleEndian("title: a")), "f:1: " + nuls},
	} {
		_, _, packetErr, configErr := readBoth(c.saved)
		for _, err := range []error{packetErr, configErr} {
			if err == nil || !strings.HasPrefix(err.Error(), c.want) || !strings.Contains(err.Error(), "as UTF-8") {
				t.Errorf("%s: got %v, want %s", name, err, c.want)
			}
		}
	}
}

func TestWhereTheKindsOfFileDiffer(t *testing.T) {
	list := func(items ...string) *document { return &document{List: items} }
	for source, want := range map[string]struct{ packet, config *document }{
		"list: [!x a]":                   {nil, list("a")},
		"list: a":                        {nil, list("a")},
		"list: [a, null]":                {list("a", ""), list("a")},
		"list: [&x a, *x, &x b]":         {list("a", "a", "b"), list("a", "a", "b")},
		"list: [*x, &x a]":               {nil, list("a", "a")},
		"<<: [{list: [a]}, {list: [b]}]": {list("a"), list("a")},
		"<<: {map: {a: 1}}\nmap: {b: 2}": {&document{Map: map[string]int{"a": 1, "b": 2}}, &document{Map: map[string]int{"b": 2}}},
	} {
		packet, config, packetErr, configErr := readBoth(source)
		if (packetErr != nil) != (want.packet == nil) || packetErr == nil && !reflect.DeepEqual(&packet, want.packet) {
			t.Errorf("%q in a packet: got %+v, %v", source, packet, packetErr)
		}
		if configErr != nil || !reflect.DeepEqual(&config, want.config) {
			t.Errorf("%q in the config: got %+v, %v", source, config, configErr)
		}
	}
}

func TestEndlessAliasesAreRefused(t *testing.T) {
	for _, source := range []string{"body: &a {x: *a, y: *a}", "body: &a [*a]", "body: &a {<<: *a}"} {
		var body any
		err := DecodeConfig("f", []byte(source), Fields{"body": &body}, packetRules{})
		if err == nil || !strings.HasPrefix(err.Error(), "f:1: the aliases expand") {
			t.Errorf("%q: got %v", source, err)
		}
	}
}
