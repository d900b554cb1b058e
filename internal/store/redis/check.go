package redis

import "context"

const luaCheckWrite = luaPrelude + `
redis.call('SET', P .. 'trial', '', 'PX', 1000)
return redis.call('DEL', P .. 'trial')
`

// CheckWrite finds a server that answers Ping and refuses writes: one that is out
// of memory or disk, a replica, or one whose ACL forbids them.
func (s *Store) CheckWrite(ctx context.Context) error {
	_, err := s.eval(ctx, luaCheckWrite)
	return err
}
