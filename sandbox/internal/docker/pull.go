package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	images "github.com/docker/docker/api/types/image"
)

// How long a pull may say nothing: before the registry's first answer, and after it.
const (
	firstAnswerTime = 30 * time.Second
	stallTime       = 3 * time.Minute
)

func (e *engine) pull(ctx context.Context, name string) error {
	e.progress("pulling " + name)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(firstAnswerTime, func() { cancel(errors.New("the registry does not answer")) })
	defer silence.Stop()

	messages, err := e.api.ImagePull(ctx, name, images.PullOptions{})
	if err == nil {
		defer messages.Close()
		err = readMessages(messages, func() { silence.Reset(stallTime) })
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// noSuchImage matches the errors in which a registry did answer, to say that the name is wrong or private.
var noSuchImage = regexp.MustCompile(`manifest unknown|not found|pull access denied|unauthorized|no basic auth credentials`)

// readMessages reads the progress of a pull or import to its end, where a failure is just another line.
func readMessages(stream io.Reader, each func()) error {
	decoder := json.NewDecoder(stream)
	for {
		var message struct {
			Error       string
			ErrorDetail struct{ Message string }
		}
		err := decoder.Decode(&message)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading the engine's progress: %w", err)
		case message.Error != "":
			return errors.New(message.Error)
		case message.ErrorDetail.Message != "":
			return errors.New(message.ErrorDetail.Message)
		}
		each()
	}
}
