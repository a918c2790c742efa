// The page of one replay.

addEventListener("hashchange", () => openAt(data, readAddress()));
await openAt(data, readAddress());
