/** The browser's copy of the site, which the worker and the service worker fill together. */

// Several sites may share an origin. Both scripts lie in their site's top folder.
const NAME = `descant ${new URL(".", location.href).pathname}`;

export const openKept = () => caches.open(NAME);

/** Some hosts answer for a missing file with a page and no error. Kept, that would break the site for good. */
export async function fetchRuntime(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  if (response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(`${url} is missing`);
  return response;
}

// Plain http and some private windows have no cache, and a disk may be full. The page works online all the same.
const usingKept = <T>(use: (kept: Cache) => Promise<T>) =>
  Promise.resolve()
    .then(openKept)
    .then(use)
    .catch(() => undefined);
export const findKept = (url: string) => usingKept((kept) => kept.match(url));
export const keep = (url: string, response: Response) => usingKept((kept) => kept.put(url, response));

/** A runtime file. Its name holds its checksum, so a kept copy is never stale. */
export async function fetchKept(url: string): Promise<Response> {
  const copy = await findKept(url);
  if (copy) return copy;
  const response = await fetchRuntime(url);
  void keep(url, response.clone());
  return response;
}
