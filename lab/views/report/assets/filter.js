// The filter over a report's matches.

// Returns a test of a match. A whole name finds only that player or task, and a part of one finds all that have it.
// A kind of trouble, such as "errors", must be that of a player whom the query names, if it names any.
function matchFilter(query, playerNames, taskNames) {
  let rest = ` ${query.toLowerCase().replace(/\s+/g, " ")} `;
  const takeNames = (names) =>
    [...names].sort((a, b) => b.length - a.length).filter((name) => {
      const word = ` ${name.toLowerCase().replace(/\s+/g, " ")} `;
      const isThere = rest.includes(word);
      rest = rest.replace(word, " ");
      return isThere;
    });
  const [players, tasks] = [takeNames(playerNames), takeNames(taskNames)];
  const seeds = [...rest.matchAll(/ seed (\d+)(?= )/g)].map((found) => Number(found[1]));
  const words = rest.replace(/ seed( \d+)?(?= )| vs(?= )/g, "").split(" ").filter(Boolean);

  return ({ seats, task, seed, fault }) => {
    const has = (text, word) => text.toLowerCase().includes(word);
    const named = seats.filter(({ name }) => players.includes(name) || words.some((word) => has(name, word)));
    const troubles = (named.length ? named : seats).map((seat) => seat.trouble ?? "").join(" ") + (fault ? " fault" : "");
    const kinds = troubles.match(/[a-z]+/g) ?? [];
    return (
      players.every((player) => seats.some(({ name }) => name === player)) &&
      (!tasks.length || tasks.includes(task)) &&
      (!seeds.length || seeds.includes(seed)) &&
      words.every((word) => has(task, word) || seats.some(({ name }) => has(name, word)) || kinds.some((kind) => kind.startsWith(word)))
    );
  };
}
