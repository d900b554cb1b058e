package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"os"
)

// trialSize is that of an ordinary big result.
const trialSize = 256 << 10

// CheckWrite finds a full or read-only folder, which Ping does not. It leaves the store as it was.
func (s *Store) CheckWrite(ctx context.Context) error {
	err := s.write(ctx, func(tx *sql.Tx) error {
		version, err := checkVersion(ctx, tx)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", version)) // a write that changes nothing
		return err
	})
	if err != nil {
		return err
	}
	temp, err := writeTemp(s.resultsDir(), make([]byte, trialSize))
	defer os.Remove(temp)
	return err
}
