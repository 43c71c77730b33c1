/** The first call event, past or future, that has these fields. `threadId` and `messageId` are looked for in its links. */
export async function seenCall(gateway, { threadId, messageId, after = 0, ...fields }) {
  const matches = (call) =>
    call.id > after &&
    (threadId === undefined || call.threadIds.includes(threadId)) &&
    (messageId === undefined || call.messageIds.includes(messageId)) &&
    Object.entries(fields).every(([name, value]) => call[name] === value);
  return (await gateway.waitFor(({ type, call }) => type === 'call' && matches(call))).call;
}

export const activeFaults = async (gateway) => (await gateway.call('listFaults', {})).faults;

export const refusalsIn = async (gateway, id) =>
  (await gateway.page(id)).markers.filter(({ kind }) => kind === 'refused').map(({ reason }) => reason);
