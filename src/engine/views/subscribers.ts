export interface ViewEvent {
  type: 'added' | 'changed' | 'removed';
  collection: string;
  id: string;
  path: string;
}

/** Called once for each change, after the views show all of it. */
export type Subscriber = (events: ViewEvent[]) => void;

export class Subscribers {
  private readonly subscriptions = new Set<{ subscriber: Subscriber; collection: string | undefined }>();

  add(subscriber: Subscriber, collection?: string): () => void {
    const subscription = { subscriber, collection };
    this.subscriptions.add(subscription);
    return () => void this.subscriptions.delete(subscription);
  }

  /** The change is already stored, so a subscriber that throws or rejects has nothing left to stop. */
  tell(events: readonly ViewEvent[]): void {
    for (const subscription of [...this.subscriptions]) {
      const { subscriber, collection } = subscription;
      const own = events.filter((event) => collection === undefined || event.collection === collection);
      if (own.length === 0 || !this.subscriptions.has(subscription)) continue;
      (async () => subscriber(own))().catch(() => {});
    }
  }
}
