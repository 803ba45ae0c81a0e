// The ticket list, which opens with the closed tickets among the open ones.

import { List } from "./list.js";
import { one } from "./widgets.js";

new List(
  {
    source: "/sandbox/rows/tickets",
    body: "#tickets",
    pageSize: 10,
    resetRange: (picker) => picker.clear("近3个月内"),
    scope: () => ({}),
    counted: (total) => {
      one("#ticket-count").textContent = `共查询到 ${total} 个工单`;
    },
  },
  { status: "已完结" },
);
