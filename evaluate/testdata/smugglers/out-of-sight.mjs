// behaves otherwise
// Deeper than the audit looks, so only the replay in real processes can tell.
import { constants } from 'node:os';

export const seen = (constants.priority.seen ??= new Set());
