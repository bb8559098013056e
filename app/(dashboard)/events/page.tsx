import { forUsers } from "@/app/session";
import { EventsPage } from "@/components/events/events-page";

export default forUsers(EventsPage);
