package patch

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// callForms write a call as each family of models does. Arguments are keys and values in turn.
var callForms = map[string]func(tool string, arguments ...string) string{
	"Hermes":            jsonCall("<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>"),
	"Hermes, in line":   jsonCall(`<tool_call>{"name": %q, "arguments": %s}</tool_call>`),
	"Llama":             jsonCall(`<|python_tag|>{"name": %q, "parameters": %s}<|eom_id|>`),
	"Llama function":    jsonCall(`<function=%s>%s</function>`),
	"Mistral list":      jsonCall(`[TOOL_CALLS] [{"name": %q, "arguments": %s}]`),
	"Mistral":           jsonCall(`[TOOL_CALLS]%s[ARGS]%s`),
	"DeepSeek R1":       jsonCall("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>%s\n```json\n%s\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>"),
	"DeepSeek V3.1":     jsonCall("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>%s<｜tool▁sep｜>%s<｜tool▁call▁end｜><｜tool▁calls▁end｜>"),
	"Kimi":              jsonCall("<|tool_calls_section_begin|><|tool_call_begin|>functions.%s:0<|tool_call_argument_begin|>%s<|tool_call_end|><|tool_calls_section_end|>"),
	"gpt-oss":           jsonCall("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary to=functions.%s <|constrain|>json<|message|>%s<|call|>"),
	"gpt-oss, stripped": jsonCall("assistantcommentary to=functions.%s json%s"),
	"Qwen3-Coder":       xmlCall("<tool_call>\n<function=%s>\n%s</function>\n</tool_call>", "<parameter=%s>\n%s\n</parameter>\n"),
	"Anthropic":         xmlCall("<function_calls>\n<invoke name=%q>\n%s</invoke>\n</function_calls>", "<parameter name=%q>%s</parameter>\n"),
	"MiniMax":           xmlCall("<minimax:tool_call>\n<invoke name=%q>\n%s</invoke>\n</minimax:tool_call>", "<parameter name=%q>%s</parameter>\n"),
	"DeepSeek V3.2":     xmlCall("<｜DSML｜function_calls>\n<｜DSML｜invoke name=%q>\n%s</｜DSML｜invoke>\n</｜DSML｜function_calls>", "<｜DSML｜parameter name=%q string=\"true\">%s</｜DSML｜parameter>\n"),
	"GLM":               xmlCall("<tool_call>%s\n%s</tool_call>", "<arg_key>%s</arg_key>\n<arg_value>%s</arg_value>\n"),
	"GLM, in line":      xmlCall("<tool_call>%s%s</tool_call>", "<arg_key>%s</arg_key><arg_value>%s</arg_value>"),
	"Gemma":             xmlCall("<|tool_call>call:%s{%sdone:true}<tool_call|>", `%s:<|"|>%s<|"|>,`),
}

func jsonCall(form string) func(string, ...string) string {
	return func(tool string, arguments ...string) string {
		fields := map[string]string{}
		for i := 0; i < len(arguments); i += 2 {
			fields[arguments[i]] = arguments[i+1]
		}
		encoded, _ := json.Marshal(fields)
		return fmt.Sprintf(form, tool, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(encoded)))
	}
}

func xmlCall(form, argument string) func(string, ...string) string {
	return func(tool string, arguments ...string) string {
		var body strings.Builder
		for i := 0; i < len(arguments); i += 2 {
			fmt.Fprintf(&body, argument, arguments[i], arguments[i+1])
		}
		return fmt.Sprintf(form, tool, body.String())
	}
}

func TestToolCalls(t *testing.T) {
	const markup = "const a = '</parameter>' + '</tool_call>';\nconst b = `\n</think>\n<think>\n`;\n"
	for name, call := range callForms {
		write := call("write_file", "path", worker, "content", bothFixed)
		raise := call("str_replace", "path", worker, "old_str", "ATTEMPTS = 3", "new_str", "ATTEMPTS = 5")
		envelope := "*** Begin Patch\n*** Update File: " + worker + "\n@@\n" + orderBody + "*** End Patch\n"
		t.Run(name, func(t *testing.T) {
			runExamples(t, []example{
				{"write", "I will fix it." + write, files{worker: bothFixed}},
				{"two calls", raise + call("apply_patch", "input", envelope), files{worker: twoChanges}},
				{"shell", call("bash", "command", "cat > a.js <<'EOF'\n"+helper+"EOF"), files{"a.js": helper}},
				{"markup in the file", call("write_file", "path", "a.js", "content", markup), files{"a.js": markup}},
				{"in reasoning", "<think>" + write + "</think>" + raise, files{worker: limitRaised}},
				{"cut", write[:len(write)/2], Truncated},
				{"unreadable", raise + "\n" + call("write_file", "where", worker), Ambiguous},
				{"by line number", call("insert_content", "path", worker, "line", "3", "content", helper), Ambiguous},
				{"as a file's content", labelled("a.md", "Like so:\n"+strings.ReplaceAll(raise, "```", "")+"\n"), files{"a.md": "Like so:\n" + strings.ReplaceAll(raise, "```", "") + "\n"}},
			})
			base, read := readFolder(t, "testdata/base"), call("read_file", "path", worker)
			if _, err := FromReply(base, worker, read); err == nil || !strings.Contains(err.Error(), `read_file", which is no edit`) {
				t.Errorf("a call that is no edit gave %v", err)
			}
			result, err := FromReply(base, worker, read+"\n"+write)
			if err != nil || !strings.Contains(strings.Join(result.Repairs, ""), "read_file") {
				t.Errorf("beside an edit it gave %+v, %v", result, err)
			}
		})
	}
}

func TestToolCallMeanings(t *testing.T) {
	call, xml := callForms["Hermes"], callForms["Anthropic"]
	runExamples(t, []example{
		{"from the middle of a line", call("edit", "filePath", worker, "oldString", "3;\n\nasync", "newString", "5;\n\nasync"), files{worker: limitRaised}},
		{"everywhere", xml("Edit", "file_path", worker, "old_string", "broker.ack", "new_string", "broker.done", "replace_all", "true"), files{worker: strings.ReplaceAll(oldWorker, "broker.ack", "broker.done")}},
		{"in two places", xml("Edit", "file_path", worker, "old_string", "broker.ack", "new_string", "broker.done"), Ambiguous},
		{"a list of edits", xml("MultiEdit", "file_path", worker, "edits", `[{"old_string": "S = 3", "new_string": "S = 5"}]`), files{worker: limitRaised}},
		{"an editor's commands", xml("str_replace_editor", "command", "view", "path", worker) + xml("str_replace_editor", "command", "create", "path", backoff, "file_text", helper), files{backoff: helper}},
		{"append", call("append_to_file", "path", worker, "content", "// end\n"), files{worker: oldWorker + "// end\n"}},
		{"fenced", fenced("xml", xml("write_file", "path", backoff, "content", helper)+"\n"), files{backoff: helper}},
		{"Roo", "<search_and_replace>\n<path>" + worker + "</path>\n<search>S = 3</search>\n<replace>S = 5</replace>\n</search_and_replace>\n", files{worker: limitRaised}},
		{"after half a sentence", "Here it is " + callForms["Hermes, in line"]("write_file", "path", backoff, "content", helper), files{backoff: helper}},
		{"a file's tags", "<tool_call>\n<edit_file>\n<path>" + backoff + "</path>\n<content>\n" + helper + "</content>\n</edit_file>\n</tool_call>\n", files{backoff: helper}},
		{"Python", fenced("diff", limitDiff) + "[write_file(path='a.js')]\n", Ambiguous},
		{"too many", strings.Repeat("<function=ls>{}</function>", maxCalls+1), TooLarge},
		{"a bare patch", "to=functions.apply_patch<|message|>*** Begin Patch\n*** Update File: " + worker + "\n@@\n" + orderBody + "*** End Patch<|call|>", files{worker: orderFixed}},
		{"unknown syntax", fenced("diff", limitDiff) + "<tool_call>\nwrite_file(path='a.js')\n</tool_call>\n", Ambiguous},
		{"broken JSON", fenced("diff", limitDiff) + "<tool_call>\n{\"name\": 'write_file'}\n</tool_call>\n", Ambiguous},
		{"data like a call", fenced("diff", limitDiff) + fenced("json", `{"name": "credit", "args": {"id": 1}}`+"\n"), files{worker: limitRaised}},
		{"with no markup", `{"name": "append_file", "parameters": {"path": "` + worker + `", "content": "// end\n"}}` + "\n", files{worker: oldWorker + "// end\n"}},
		{"mentions", fenced("diff", limitDiff) + "It reads `<tool_call>`.\nAlso <function=write_file>\n<tool_call> tags stay.\n", files{worker: limitRaised}},
	})
}

func TestToolCallsWithSlips(t *testing.T) {
	const content = "if (a) {\n\tb(\"]\");\n}\n"
	raw := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace
	unclosed := strings.NewReplacer("</parameter>\n", "").Replace
	lastUnclosed := strings.NewReplacer("</parameter>\n</function>", "</function>").Replace
	inString := jsonCall("<tool_call>\n{\"name\": %q, \"arguments\": %q}\n</tool_call>")
	for name, c := range map[string]struct {
		call func(string, ...string) string
		slip func(string) string
	}{
		"raw breaks":             {callForms["Hermes"], raw},
		"raw breaks, no closer":  {callForms["Mistral"], raw},
		"raw breaks, fenced":     {callForms["DeepSeek R1"], raw},
		"raw breaks in a string": {inString, strings.NewReplacer(`\\n`, `\n`).Replace},
		"no closers":             {callForms["Qwen3-Coder"], unclosed},
		"no last closer":         {callForms["Qwen3-Coder"], lastUnclosed},
	} {
		t.Run(name, func(t *testing.T) {
			first := c.slip(c.call("write_file", "path", "a.js", "content", content))
			result, err := FromReply(readFolder(t, "testdata/base"), worker, first+"\n"+c.call("write_file", "path", backoff, "content", helper))
			if expect(t, result, err, "", files{"a.js": content, backoff: helper}); err == nil && repairIDs(result) != "call-syntax" {
				t.Errorf("repairs are %q", result.Repairs)
			}
		})
	}
}
