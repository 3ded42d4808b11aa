package store

import (
	"context"
	"errors"

	"killpoint/results/internal/record"
)

// AddPacket stores a packet that is in no plan, such as the newer one of a regrade.
func (s *Store) AddPacket(ctx context.Context, p record.Packet) error {
	return s.write(ctx, func(tx *txn) error {
		_, err := tx.addPacket(p)
		return err
	})
}

// Packet returns the stored packet with this digest.
func (s *Store) Packet(ctx context.Context, digest string) (*record.Packet, error) {
	return fetch(ctx, s, func(tx *txn) (*record.Packet, error) {
		seq, err := tx.packetSeq(digest)
		if err != nil {
			return nil, err
		}
		return shared(tx, "packets", tx.packets, seq)
	})
}

func (tx *txn) packetSeq(digest string) (int64, error) {
	seq, err := first[int64](tx, "SELECT seq FROM packets WHERE digest = ?", digest)
	if err == nil && seq == 0 {
		err = notFound("no packet has the digest %q", digest)
	}
	return seq, err
}

func (tx *txn) addPacket(p record.Packet) (int64, error) {
	if p.ID == "" || p.Digest == "" {
		return 0, errors.New("a packet needs an id and a digest")
	}
	if seq, err := tx.packetSeq(p.Digest); !errors.Is(err, ErrNotFound) {
		return seq, err
	}
	body, err := encode(p)
	if err != nil {
		return 0, err
	}
	return tx.exec("INSERT INTO packets (digest, body) VALUES (?, ?)", p.Digest, body)
}
