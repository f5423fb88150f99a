import { Component, type ReactNode, Suspense } from "react";
import { ErrorState, Loading } from "./States";
import { toastError } from "./toast";

interface Props {
  children: ReactNode;
  /** For a dialog, which has no place of its own: nothing stands in for it, and a failure closes it. */
  closeDialog?: () => void;
}

const NOT_OPENED = "That could not be opened. Check that Circus can be reached, then reload this page.";

/** Stands in for a part of the page while it loads, or when it cannot be drawn. */
export class Boundary extends Component<Props, { error: Error | null }> {
  state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  componentDidCatch() {
    if (!this.props.closeDialog) return;
    toastError(new Error(NOT_OPENED));
    this.props.closeDialog();
    this.setState({ error: null });
  }

  render() {
    const hasPlace = !this.props.closeDialog;
    if (this.state.error)
      return hasPlace && <ErrorState error={this.state.error} onRetry={() => location.reload()} />;
    return <Suspense fallback={hasPlace && <Loading />}>{this.props.children}</Suspense>;
  }
}
