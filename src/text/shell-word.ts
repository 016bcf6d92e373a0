/** Text as one word of a shell command, where it means nothing but itself. */
export function quoteWord(text: string): string {
  return /^[\w./+@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The same for a path or a name, which must not be taken for an option. */
export function shellWord(text: string): string {
  return quoteWord(text.startsWith("-") ? `./${text}` : text);
}
