/** A notification turns [text](command:…) into a link. */
export const forNotification = (text: string) => text.replaceAll('](', ']\u200b(');

/** Quick picks and the status bar turn $(name) into an icon. */
export const forLabel = (text: string) => text.replaceAll('$(', '\\$(');
