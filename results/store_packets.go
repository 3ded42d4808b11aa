package results

import (
	"context"
	"errors"

	"killpoint/results/internal/database"
)

// AddPacket stores a packet that is in no plan, such as the newer one of a regrade.
func (s *Store) AddPacket(ctx context.Context, p Packet) error {
	return s.write(ctx, func(tx *txn) error {
		_, err := tx.addPacket(p)
		return err
	})
}

// packet returns the stored packet with this digest.
func (s *Store) packet(ctx context.Context, digest string) (*Packet, error) {
	return fetch(ctx, s, func(tx *txn) (*Packet, error) {
		seq, err := tx.packetSeq(digest)
		if err != nil {
			return nil, err
		}
		return sharedRow(tx, "packets", tx.packets, seq)
	})
}

func (tx *txn) packetSeq(digest string) (int64, error) {
	seq, err := database.First[int64](tx.Tx, "SELECT seq FROM packets WHERE digest = ?", digest)
	if err == nil && seq == 0 {
		err = notFound("no packet has the digest %q", digest)
	}
	return seq, err
}

func (tx *txn) addPacket(p Packet) (int64, error) {
	if p.ID == "" || p.Digest == "" {
		return 0, errors.New("a packet needs an id and a digest")
	}
	if seq, err := tx.packetSeq(p.Digest); !errors.Is(err, ErrNotFound) {
		return seq, err
	}
	body, err := encodeBody(p)
	if err != nil {
		return 0, err
	}
	return tx.Exec("INSERT INTO packets (digest, body) VALUES (?, ?)", p.Digest, body)
}

// allCriterionIDs lists the criteria of all stored packets.
func (s *Store) allCriterionIDs(ctx context.Context) ([]string, error) {
	return fetch(ctx, s, func(tx *txn) ([]string, error) {
		return database.Column[string](tx.Tx, "SELECT DISTINCT value ->> 'id' FROM packets, json_each(body, '$.rubric') WHERE type = 'object'")
	})
}
