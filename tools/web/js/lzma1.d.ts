// The package's own types are its sources, which do not pass our checks.

export function compress(data: Uint8Array, mode: number): Uint8Array<ArrayBuffer>;
export function decompress(data: Uint8Array): Uint8Array<ArrayBuffer>;
