import { counted } from "../song/names";
import type { Verdict } from "./match";

export function Ratings({ ratings, sides, votes, caveat }: Verdict) {
  const low = Math.min(...ratings.map(({ elo, margin }) => elo - margin));
  const high = Math.max(...ratings.map(({ elo, margin }) => elo + margin));
  const share = (points: number) => `${(100 * points) / (high - low)}%`;
  return (
    <section class="ratings">
      <table>
        <caption>
          <b>Ratings from {counted(votes, "vote")}.</b> {caveat}
        </caption>
        <thead>
          <tr>
            <th>Contestant</th>
            <th>Elo</th>
            <th colSpan={2}>95% interval</th>
            <th>Votes</th>
          </tr>
        </thead>
        <tbody>
          {ratings.map(({ id, name, elo, margin, votes, provisional }) => (
            <tr key={id} data-played={sides.some((side) => side.id === id)}>
              <th scope="row">
                {name} {provisional && <small>provisional</small>}
              </th>
              <td>{Math.round(elo)}</td>
              <td>±{Math.round(margin)}</td>
              <td class="interval">
                <div style={{ marginLeft: share(elo - margin - low), width: share(2 * margin) }} />
              </td>
              <td>{votes}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
