// path
import path from 'node:path';

export const seen = (path.join.seen ??= new Set());
