package results

import "unicode/utf8"

// attemptRecords is one attempt with all that was recorded about it, as it moves between stores.
type attemptRecords struct {
	ID string `json:"id"`
	// Part is the id of the part of a run that planned it.
	Part      string    `json:"part"`
	Candidate Candidate `json:"candidate"`
	// Packet is the digest of the packet that was planned.
	Packet   string    `json:"packet"`
	Number   int       `json:"number"`
	Source   string    `json:"source,omitempty"`
	Answer   *Answer   `json:"answer,omitempty"`
	Verdicts []Grading `json:"verdicts,omitempty"`
	Reviews  []Review  `json:"reviews,omitempty"`
}

// runData is a run as an export holds it. The counts are worked out again on reading.
type runData struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Parts []Part `json:"parts"`
}

// attemptData carries the reply as text where JSON can hold it exactly, and else as base64.
type attemptData struct {
	attemptRecords
	Reply       string `json:"reply,omitempty"`
	ReplyBase64 []byte `json:"reply_base64,omitempty"`
}

func packAttempt(d attemptRecords) attemptData {
	switch {
	case d.Answer == nil:
		return attemptData{attemptRecords: d}
	case utf8.ValidString(d.Answer.Reply):
		return attemptData{attemptRecords: d, Reply: d.Answer.Reply}
	}
	return attemptData{attemptRecords: d, ReplyBase64: []byte(d.Answer.Reply)}
}

func (a attemptData) unpack() attemptRecords {
	if a.Answer != nil {
		a.Answer.Reply = a.Reply + string(a.ReplyBase64)
	}
	return a.attemptRecords
}
