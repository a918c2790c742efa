// The page of one replay.

await viewer.open(data);
