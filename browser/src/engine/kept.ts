/** The browser's copy of the site, which the worker and the service worker fill together. */

// Several sites may share an origin. Both scripts lie in their site's top folder.
const NAME = `descant ${new URL(".", location.href).pathname}`;

export const openKept = () => caches.open(NAME);

/** A runtime file. Its name holds its checksum, so a kept copy is never stale. */
export async function fetchKept(url: string): Promise<Response> {
  // Plain http and some private windows have no cache, and a disk may be full. The page works online all the same.
  const kept = await Promise.resolve()
    .then(openKept)
    .catch(() => undefined);
  const copy = await kept?.match(url);
  if (copy) return copy;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  void kept?.put(url, response.clone()).catch(() => undefined);
  return response;
}
