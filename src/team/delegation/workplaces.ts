import { z } from 'zod';
import { defineTool } from '../turns/tool.ts';

export const listWorkplaces = defineTool({
  name: 'list_workplaces',
  aliases: ['tasks'],
  description:
    'List the machines that a task can run on, with their brains and the folders that are open to it.',
  input: z.strictObject({}),
  onlyReads: true,
  async run(_input, { stage }) {
    const lines = stage.machines.list().map(({ name, host, online, brains, folders }) => {
      const open = host ? stage.approvedFolders() : folders;
      const standing = host ? 'the host' : online ? 'online' : 'offline';
      return `- ${name} (${standing}). Brains: ${brains.join(', ') || 'none'}. Folders: ${open.join(', ') || 'none yet'}.`;
    });
    return lines.join('\n');
  },
});
