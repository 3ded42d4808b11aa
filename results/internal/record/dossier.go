package record

// Dossier is one attempt with all that was recorded about it, as it moves between stores.
type Dossier struct {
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
