package store

import (
	"context"
	"time"
)

// ExpiringRecords is how many records with an expiry one owner may have. Those
// that would expire first make room.
const ExpiringRecords = 2000

// Records are small values that outlast a restart, by owner and key. A missing
// one is nil, so a value is never empty.
type Records interface {
	// PutRecord keeps value for ttl, or for good if that is zero.
	PutRecord(ctx context.Context, owner, key string, value []byte, ttl time.Duration) error
	GetRecord(ctx context.Context, owner, key string) ([]byte, error)
	// TakeRecord removes a record and returns it, to one caller alone.
	TakeRecord(ctx context.Context, owner, key string) ([]byte, error)
	// SwapRecord keeps value for good if the record is still old, and reports whether it was.
	SwapRecord(ctx context.Context, owner, key string, old, value []byte) (bool, error)
}
