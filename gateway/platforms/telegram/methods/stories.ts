import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { requireChat } from '../chats.ts';
import { badRequest, explained, postponed } from '../errors.ts';
import { Fields } from '../fields.ts';
import { readFileContent, requireUpload } from '../input-files.ts';
import { findKept, keepFile } from '../kept-files.ts';
import { Params } from '../params.ts';
import { homeOf, updateUserProfile, userProfileOf, type Story } from '../user-profile.ts';
import { wireChat } from '../wire/parties.ts';
import { readFormatted } from '../wording.ts';
import { requireManaged } from './business.ts';

const ACTIVE_HOURS = [6, 12, 24, 48];
const MAX_CAPTION_LENGTH = 2048;
const AREA_MEASURES = `x_percentage y_percentage width_percentage height_percentage rotation_angle
  corner_radius_percentage`.split(/\s+/);
const AREA_TYPES = ['location', 'suggested_reaction', 'link', 'weather', 'unique_gift'];

type Content = Pick<Story, 'fileId' | 'caption'>;

export const stories = {
  postStory(call) {
    const keep = parseContent(call);
    return post(call, requireManaged(call, 'manage_stories'), keep);
  },

  repostStory(call) {
    const { core, inbox, params } = call;
    params.required('from_chat_id');
    const home = requireManaged(call, 'manage_stories');
    const source = requireChat(call, 'read', 'from_chat_id');
    const isManaged = core.threads
      .sharingAccount(source)
      .some(({ connection }) => connection?.isEnabled && connection.rights.includes('manage_stories'));
    if (!isManaged) badRequest('BOT_ACCESS_FORBIDDEN');
    const {
      fileId,
      caption,
      expiresAt = Infinity,
    } = requireStory(call, homeOf(core, inbox, source.account), 'from_story_id');
    if (expiresAt <= core.clock.now() || findKept(core, [fileId]).length === 0)
      badRequest('STORY_ID_INVALID');
    return post(call, home, () => ({ fileId, caption }));
  },

  editStory(call) {
    const keep = parseContent(call);
    const home = requireManaged(call, 'manage_stories');
    const { id } = requireStory(call, home);
    const all = userProfileOf(home).stories.map((story) =>
      story.id === id ? { ...story, ...keep(home) } : story,
    );
    updateUserProfile(call.core, home, { stories: all });
    return { chat: wireChat(call, home), id };
  },

  deleteStory(call) {
    const home = requireManaged(call, 'manage_stories');
    const { id } = requireStory(call, home);
    updateUserProfile(call.core, home, {
      stories: userProfileOf(home).stories.filter((story) => story.id !== id),
    });
    return true;
  },
} satisfies Family;

function post(call: Call, home: Thread, keep: (home: Thread) => Content) {
  const { core, params } = call;
  const seconds = params.integer('active_period');
  if (!ACTIVE_HOURS.includes(seconds / 3600)) badRequest('invalid story active period specified');
  const { stories: earlier, lastStoryId } = userProfileOf(home);
  const expiresAt = params.boolean('post_to_chat_page') ? undefined : core.clock.now() + seconds * 1000;
  const story = { id: lastStoryId + 1, ...keep(home), expiresAt };
  updateUserProfile(core, home, { stories: [...earlier, story], lastStoryId: story.id });
  return { chat: wireChat(call, home), id: story.id };
}

function requireStory({ params }: Call, home: Thread | undefined, name = 'story_id'): Story {
  const id = params.integer(name);
  if (id <= 0) badRequest('invalid story identifier specified');
  return userProfileOf(home).stories.find((story) => story.id === id) ?? badRequest('story not found');
}

/** The result checks the file and the caption, and keeps them. */
function parseContent(call: Call): (home: Thread) => Content {
  const { params } = call;
  const content =
    Fields.of(params, 'content', 'story content') ?? badRequest("story content isn't specified");
  const type = content.string('type');
  if (type !== 'photo' && type !== 'video') badRequest('invalid story content type specified');
  const upload = requireUpload(call, content, type, `story ${type}`);
  checkAreas(params);
  const wording = postponed(() =>
    readFormatted(call, params, ['caption', 'parse_mode', 'caption_entities'], true),
  );
  return (home) => {
    const { text: caption } = wording();
    if ([...caption].length > MAX_CAPTION_LENGTH) badRequest('MEDIA_CAPTION_TOO_LONG');
    return {
      fileId: keepFile(call, readFileContent(call, new Params({}), type, upload), home.id).id,
      caption,
    };
  };
}

function checkAreas(params: Params): void {
  const areas = params.json('areas', "can't parse story areas JSON object") ?? [];
  if (!Array.isArray(areas)) badRequest('expected an Array of InputStoryArea');
  for (const value of areas) {
    explained("can't parse InputStoryArea", () => {
      const area = new Fields(value);
      for (const name of AREA_MEASURES) area.object('position').number(name);
      if (!AREA_TYPES.includes(area.object('type').string('type')))
        badRequest('invalid story area type specified');
    });
  }
}
